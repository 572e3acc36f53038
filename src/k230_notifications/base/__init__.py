"""What all five programs share, so that their flags, errors, files and logs are alike."""
