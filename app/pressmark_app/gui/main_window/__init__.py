"""The main window, which assembles the views and controllers."""
