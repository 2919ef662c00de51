shop:
  delay: 100 # in milliseconds
