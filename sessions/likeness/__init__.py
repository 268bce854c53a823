"""The likeness goal: all that a session does on the simulator."""
