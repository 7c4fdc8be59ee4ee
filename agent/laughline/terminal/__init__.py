"""What the commands of the agent, the clinic and training share."""
