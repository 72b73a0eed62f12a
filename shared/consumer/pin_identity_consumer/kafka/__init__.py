"""The library's use of Kafka, through kafka-python's consumer, producer and admin client.

A service that embeds the library may need another release of kafka-python than we do. So nothing
here uses that package's private names, which change between minor releases.
"""
