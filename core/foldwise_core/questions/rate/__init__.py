"""What is the true rate, where a judge rated every row and people checked some?"""
