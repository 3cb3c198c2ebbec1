//! Sets of figures of which some may be missing.

use indexmap::IndexMap;

/// Declares a struct of figures. What is missing is left out of the JSON, and can be filled in from another source.
#[macro_export]
macro_rules! struct_of_figures {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub struct $name {
            $($(#[$about])* #[serde(skip_serializing_if = "Gaps::is_missing")] pub $field: $kind,)*
        }

        impl Gaps for $name {
            fn is_missing(&self) -> bool {
                $(self.$field.is_missing())&&*
            }

            fn fill(&mut self, other: &Self) {
                $(self.$field.fill(&other.$field);)*
            }
        }
    };
}

/// Figures of which some may be missing, and can be filled in from another source.
pub trait Gaps {
    fn is_missing(&self) -> bool;
    /// Takes from `other` whatever is missing here.
    fn fill(&mut self, other: &Self);
}

impl<T: Clone> Gaps for Option<T> {
    fn is_missing(&self) -> bool {
        self.is_none()
    }

    fn fill(&mut self, other: &Self) {
        *self = self.take().or_else(|| other.clone());
    }
}

impl<T: Clone> Gaps for Vec<T> {
    fn is_missing(&self) -> bool {
        self.is_empty()
    }

    fn fill(&mut self, other: &Self) {
        if self.is_empty() {
            self.clone_from(other);
        }
    }
}

impl<T: Gaps + Default> Gaps for IndexMap<String, T> {
    fn is_missing(&self) -> bool {
        self.values().all(T::is_missing)
    }

    fn fill(&mut self, other: &Self) {
        other.iter().for_each(|(name, figures)| self.entry(name.clone()).or_default().fill(figures));
    }
}
