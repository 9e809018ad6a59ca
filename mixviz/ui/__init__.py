"""The Streamlit shell, shared controls and the player."""
