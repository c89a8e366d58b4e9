"""A service that remembers every reply that it has made. It runs for four seconds."""
import time

replies = {}


def remember_reply(number):
    replies[number] = f"reply {number} " * 100


for number in range(20000):
    remember_reply(number)
    if number % 50 == 0:
        time.sleep(0.01)
