"""Do the grades hold?"""
