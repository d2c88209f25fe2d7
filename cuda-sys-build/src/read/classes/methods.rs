//! The methods and constructors of the classes that the user asks for.

use clang_sys::*;

use super::member_lookup::{Class, is_constructor};
use crate::model::{
    Action, Decl, Entity, Function, Id, Kind, Method, Overload, Reason, Receiver, Role, Shape,
    Type, flatten,
};
use crate::read::callables::functions::is_device_only;
use crate::read::clang::Cursor;
use crate::read::questions::Query;
use crate::read::reader::{Outcome, Reader};
use crate::read::types::Use;
use crate::read::types::spellings;
use crate::read::unsupported;

pub struct RequestedClass<'u> {
    /// As it was given to `Build::methods`.
    text: String,
    cursor: Cursor<'u>,
}

/// Why Rust cannot call a member, whatever its types are.
fn obstacle(member: Cursor) -> Option<Reason> {
    let is_of_template = member.parent().is_some_and(|class| !spellings::is_record(class));
    let cause = match member.kind() {
        _ if is_device_only(member) => return Some(unsupported::device_only(member)),
        CXCursor_FunctionTemplate if !is_constructor(member) => {
            return Some(unsupported::method_template(member));
        }
        CXCursor_FunctionTemplate => "it is a template of constructors",
        _ if is_of_template => {
            "libclang does not show the members of a final class template or a union template"
        }
        _ if member.ty().reference_qualifier() == CXRefQualifier_RValue => {
            "it is only for temporary objects"
        }
        _ => return None,
    };
    Some(Reason::new(cause, "call it from a plain C++ function"))
}

fn without_parameters(result: Type) -> Function {
    Function::made(Vec::new(), Vec::new(), result)
}

impl<'u> Reader<'u> {
    pub fn find_requested_classes(&mut self) {
        if self.request.is_c || self.request.scope.is_library() {
            return;
        }
        for text in &self.request.wishes.classes {
            let alias = self.oracle.ask_of_macro(Query::Type, &format!("::{text}"), None);
            let declaration = alias.and_then(|alias| alias.aliased().canonical().declaration());
            if let Some(cursor) = declaration.filter(|cursor| spellings::is_record(*cursor)) {
                self.classes.push(RequestedClass { text: text.clone(), cursor });
            }
        }
    }

    /// Whether `methods` will say what becomes of this member.
    pub fn is_requested_method(&self, member: Cursor<'u>) -> bool {
        let classes = self.classes.iter().flat_map(|it| [Some(it.cursor), it.cursor.template()]);
        let is_requested = |class: Cursor| classes.flatten().any(|it| it.usr() == class.usr());
        member.kind() != CXCursor_ConversionFunction
            && !spellings::is_operator(&member.name())
            && member.parent().is_some_and(is_requested)
    }

    pub fn methods(&mut self) {
        for RequestedClass { text, cursor } in std::mem::take(&mut self.classes) {
            let Ok(ty) = self.translate(cursor.ty().canonical(), Use::Value, None) else {
                continue;
            };
            let Some(Decl { role, kind: Kind::Record(record), .. }) =
                ty.tag().and_then(|tag| self.known(tag.id))
            else {
                continue;
            };
            *role = Role::Listed;
            record.requested_as.push(text.clone());
            let class = Class { cursor, tag: record.tag.clone() };
            // The user's own typedefs are there already, but a library's are not.
            if cursor.is_in_system_header() && flatten(&text) != flatten(&class.tag.name) {
                self.library_alias(&text, cursor, &class.tag);
            }
            self.methods_of(&class);
            self.method_instances(&class, &text);
        }
    }

    fn methods_of(&mut self, class: &Class<'u>) {
        let can_construct = !class.cursor.is_abstract();
        let members = self.callable_members(class);
        let has_default_constructor = members.iter().any(|member| {
            member.kind() == CXCursor_Constructor
                && member.is_default_constructor()
                && constructs(*member, class)
        });
        for member in members {
            let is_deleted = member.availability() == CXAvailability_NotAvailable;
            if !is_deleted
                && (!is_constructor(member) || can_construct && constructs(member, class))
            {
                self.method(class, member);
            }
        }
        if can_construct && !has_default_constructor {
            self.default_constructor(class);
        }
        let pointer = Type::pointer_to(class.tag.clone().into());
        let delete = Function::made(vec!["object".to_owned()], vec![pointer], Shape::Void.into());
        self.made_method(class, "delete".to_owned(), Action::Delete, delete);
        self.conversions(class, class);
    }

    /// For one that is implicit or a template, or that libclang does not list.
    fn default_constructor(&mut self, class: &Class<'u>) {
        if self.oracle.holds(format!("__is_constructible({})", class.tag.spelling())) {
            let function = without_parameters(class.tag.clone().into());
            self.made_method(class, "new".to_owned(), Action::Construct, function);
        }
    }

    /// Gives `class` a way to each public base of `ancestor`, and to their bases.
    fn conversions(&mut self, class: &Class<'u>, ancestor: &Class<'u>) {
        for base in self.public_bases(ancestor) {
            if let Ok(ty) = self.translate(base.cursor.ty().canonical(), Use::Mention, None) {
                let name = flatten(&format!("as {}", base.tag.name));
                self.made_method(
                    class,
                    name,
                    Action::FindBase,
                    without_parameters(Type::pointer_to(ty)),
                );
            }
            self.conversions(class, &base);
        }
    }

    /// Adds one that the class does not declare.
    fn made_method(&mut self, class: &Class<'u>, name: String, action: Action, function: Function) {
        let decl = Decl {
            id: Id::new(Entity::Method, (class.tag.id, &name)),
            overload: matches!(action, Action::Construct).then(Overload::default),
            ..self.part(
                Entity::Method,
                format!("{}::{name}", class.tag.name),
                class.cursor,
                &class.tag,
            )
        };
        self.add(
            decl,
            Ok(Kind::Method(Method { class: class.tag.clone(), name, action, function })),
        );
    }

    /// Adds the instances that the user asks for under `class_text`, as in `Args::get<int>`.
    fn method_instances(&mut self, class: &Class<'u>, class_text: &str) {
        for wish in &self.request.wishes.instances {
            let Some(name) = wish.name.strip_prefix(&format!("{class_text}::")) else {
                continue;
            };
            let id = Id::new(Entity::Request, &wish.text);
            match self.select(wish, Some(&format!("::{class_text}"))) {
                Some(member) => {
                    let overload = Some(spellings::overload(member.ty()));
                    let decl = Decl { overload, ..self.decl(id, wish.name.clone(), member) };
                    self.add_method(class, member, name.to_owned(), decl);
                }
                None => {
                    let place = self.place(class.cursor);
                    self.unselected(wish, place);
                }
            }
        }
    }

    fn method(&mut self, class: &Class<'u>, member: Cursor<'u>) {
        let name = if is_constructor(member) { "new".to_owned() } else { member.name() };
        let overload = match member.kind() {
            CXCursor_FunctionTemplate => spellings::template_overload(member),
            _ => spellings::overload(member.ty()),
        };
        let qualifiers = (member.is_const(), member.ty().reference_qualifier());
        let id = Id::new(Entity::Method, (class.tag.id, &name, &overload, qualifiers));
        let cpp_name = if is_constructor(member) { class.cursor.name() } else { member.name() };
        let decl = Decl {
            overload: Some(overload),
            ..self.decl(id, format!("{}::{cpp_name}", class.tag.name), member)
        };
        self.add_method(class, member, name, decl);
    }

    fn add_method(&mut self, class: &Class<'u>, member: Cursor<'u>, name: String, decl: Decl) {
        let mut decl = Decl { owner: Some(class.tag.id), ..decl };
        let action = match member {
            _ if is_constructor(member) => Action::Construct,
            _ if member.is_static() => Action::CallStatic,
            _ => Action::Call(self.receiver(member, class)),
        };
        let function = self.method_facts(class, member).unwrap_or_else(|reason| {
            decl.leave_out(reason);
            without_parameters(Shape::Void.into())
        });
        self.add(
            decl,
            Ok(Kind::Method(Method { class: class.tag.clone(), name, action, function })),
        );
    }

    fn method_facts(&mut self, class: &Class<'u>, member: Cursor<'u>) -> Outcome<Function> {
        obstacle(member).map_or(Ok(()), Err)?;
        let mut function = self.function_facts(member, String::new())?;
        if is_constructor(member) {
            function.signature.result = class.tag.clone().into();
        }
        Ok(function)
    }

    /// For a method that is reached through `class`.
    pub fn receiver(&mut self, method: Cursor<'u>, class: &Class<'u>) -> Receiver {
        let parent = method.parent().filter(|parent| spellings::is_record(*parent));
        let declarer = parent.and_then(|parent| self.tag(parent.ty().canonical(), None));
        Receiver {
            declarer: declarer.unwrap_or_else(|| class.tag.clone()),
            is_const: method.is_const(),
            is_for_lvalues: method.ty().reference_qualifier() == CXRefQualifier_LValue,
        }
    }
}

/// Whether the constructor can make a `class`. `using Base::Base` brings a base's constructors, but
/// not its default, copy and move constructors.
fn constructs(constructor: Cursor, class: &Class) -> bool {
    let is_own = constructor.parent().is_some_and(|parent| parent.usr() == class.cursor.usr());
    let is_special = constructor.is_copy_constructor()
        || constructor.is_move_constructor()
        || constructor.ty().parameters().is_empty();
    is_own || !is_special
}
