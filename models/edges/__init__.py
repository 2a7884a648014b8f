"""The edge network: do two sides of square tiles meet, across a gap?"""
