//! Learners that predict performance, with tuning and explanations.
