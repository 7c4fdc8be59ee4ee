"""The laughter paper's features: cepstral tracks, and their first four moments."""
