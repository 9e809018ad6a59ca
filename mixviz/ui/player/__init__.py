"""The player: a component that shows any film, and its use for the run of a scene."""
