"""Films: everything that the player draws, as plain data built without Streamlit."""
