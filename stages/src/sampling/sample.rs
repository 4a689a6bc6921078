//! `sample`: draws configurations. Each file declares one family of methods.

macro_rules! families {
    ($($family:ident,)*) => {
        $(mod $family;)*

        pub fn register(registry: &mut knobwise_engine::Registry) {
            $($family::register(registry);)*
        }
    };
}

// In the order of the manual.
families! {
    drawn,
    coverage,
    covering,
    designs,
    file,
    union,
}

pub(crate) use file::Reading;
