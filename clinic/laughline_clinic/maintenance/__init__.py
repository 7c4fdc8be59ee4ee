"""Looks after a clinic as a whole: backups, restores, its checkup, and the end of a study."""
