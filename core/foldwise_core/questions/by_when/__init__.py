"""Who will have the event by when?"""
