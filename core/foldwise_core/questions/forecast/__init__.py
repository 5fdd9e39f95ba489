"""What comes next, and how far off was such a forecast in the past?"""
