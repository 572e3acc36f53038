"""What the broker keeps in files. It follows what the model says."""
