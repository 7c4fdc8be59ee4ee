"""What runs only on a device."""
