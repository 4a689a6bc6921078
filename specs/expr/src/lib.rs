//! The expression language of filters, constraints, formulas and rules.
