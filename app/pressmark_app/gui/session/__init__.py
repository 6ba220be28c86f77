"""The Qt adapter of an open project: background tasks, actions and menus."""
