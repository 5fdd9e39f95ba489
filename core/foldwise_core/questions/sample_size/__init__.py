"""How many rows do I need?"""
