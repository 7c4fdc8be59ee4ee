"""What a device and its clinic both speak."""
