"""What is kept and what may be shown. Requests and the time go in; changes come out."""
