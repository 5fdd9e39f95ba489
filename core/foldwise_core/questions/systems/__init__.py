"""Which of several systems is best, on the same items?"""
