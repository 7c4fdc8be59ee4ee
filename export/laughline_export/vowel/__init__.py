"""Sustained vowels on the workstation: the screening model, and the study of Karabayir et al. (2020)."""
