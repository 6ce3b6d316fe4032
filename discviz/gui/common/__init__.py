"""What every feature of the window uses: actions, widgets, colours, preferences."""
