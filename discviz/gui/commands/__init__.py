"""The actions of the main menus. Each module has an `install(window)`."""
