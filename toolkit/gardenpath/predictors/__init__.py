"""The measures, each a function of the support object."""
