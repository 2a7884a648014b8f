"""A folder for each network, and the scene renderer that they train on."""
