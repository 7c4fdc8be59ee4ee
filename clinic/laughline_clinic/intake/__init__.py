"""Takes in what devices send."""
