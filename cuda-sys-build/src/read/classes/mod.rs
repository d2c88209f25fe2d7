//! Structs, classes and unions, with their members.

pub mod bases;
pub mod class_templates;
pub mod constructors;
pub mod copying;
pub mod member_lookup;
pub mod members;
pub mod methods;
pub mod records;
pub mod sequences;
