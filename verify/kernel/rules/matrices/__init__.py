"""Rules for real vectors and matrices of any size.

`words` and `algebra` give normal forms, `setting` reads the hypotheses and tells evident signs, `principles` lists what
is granted of norms and determinants, and `order`, `spectra` and `analysis` hold the rules built on them.
"""
