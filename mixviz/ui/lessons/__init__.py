"""The strip above a lesson's page, and the cards of `/lessons`."""
