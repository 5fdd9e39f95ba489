"""Did the promise come true on later rows?"""
