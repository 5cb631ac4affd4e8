"""The one tokenizer and number parser of the text formats.

It works on a block of lines at a time, with whole-array operations, so it needs no compiler.
"""
