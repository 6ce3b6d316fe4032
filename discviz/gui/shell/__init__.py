"""What surrounds the features: tool bar, banners, the View and Help menus."""
