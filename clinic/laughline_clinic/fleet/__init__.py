"""Sets up the broker, and looks after the devices' logins and rollouts."""
