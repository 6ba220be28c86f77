"""The Qt user interface. It displays a project and forwards user actions to the engine, which holds the logic."""
