"""How good is this test?"""
