"""What a clinician reads: pages, change from a baseline, and exports."""
