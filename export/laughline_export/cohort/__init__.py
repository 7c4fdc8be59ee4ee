"""A cohort of patients and controls: its manifest, and the features of its recordings."""
