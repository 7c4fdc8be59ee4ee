"""Works out the flags, keeps the queue, and gives the exports."""
