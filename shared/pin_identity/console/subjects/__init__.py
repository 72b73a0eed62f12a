"""What the pages of one subject work out or share. Nothing here declares a page."""
