//! The variables, fields and objects of the source that is being read, and what a name means among them.

use rustc_hash::FxHashMap;

use super::outline::{ClassId, Outline};
use super::value::{FrameId, ObjectId, Value};
use crate::source::syntax::Node;

/// The variables of one call of a method or a lambda.
pub(super) struct Frame<'s> {
    /// The class whose code is being read.
    pub class: ClassId,
    pub this: Option<ObjectId>,
    /// The frame whose variables this one sees too.
    pub parent: Option<FrameId>,
    pub locals: FxHashMap<&'s str, Value<'s>>,
    pub method: Option<Node<'s>>,
}

/// An instance of a class that only the source declares.
pub(super) struct Object<'s> {
    pub class: ClassId,
    /// The frame in which it was made. An inner class sees that frame's variables.
    pub frame: Option<FrameId>,
    /// What its constructor passed to a superclass on the class path.
    pub super_arguments: Vec<Value<'s>>,
    /// The entry of its stand-in in the log, once a call has taken it.
    pub made: Option<usize>,
}

impl Object<'_> {
    pub fn new(class: ClassId, frame: Option<FrameId>) -> Self {
        Self {
            class,
            frame,
            super_arguments: Vec::new(),
            made: None,
        }
    }
}

/// A declared field, of one object or static.
#[derive(Clone, Copy)]
pub(super) struct Field<'s> {
    pub class: ClassId,
    pub owner: Option<ObjectId>,
    pub declaration: Node<'s>,
    pub declarator: Node<'s>,
}

pub(super) struct Scopes<'s> {
    outline: &'s Outline<'s>,
    /// Frames are never removed, since a lambda may outlive the call that made it.
    pub frames: Vec<Frame<'s>>,
    /// The current frame.
    pub frame: FrameId,
    /// The first is the instance of the test class.
    pub objects: Vec<Object<'s>>,
    /// The values of fields, by their owner (none if static) and the node that declares them.
    pub fields: FxHashMap<(Option<ObjectId>, usize), Value<'s>>,
}

impl<'s> Scopes<'s> {
    /// Starts inside an instance of a test class.
    pub fn new(outline: &'s Outline<'s>, class: ClassId) -> Self {
        let first = Frame {
            class,
            this: Some(0),
            parent: None,
            locals: FxHashMap::default(),
            method: None,
        };
        Self {
            frames: vec![first],
            frame: 0,
            objects: vec![Object::new(class, None)],
            fields: FxHashMap::default(),
            outline,
        }
    }

    /// Makes a new frame the current one, and gives the one that was.
    pub fn push(&mut self, frame: Frame<'s>) -> FrameId {
        self.frames.push(frame);
        std::mem::replace(&mut self.frame, self.frames.len() - 1)
    }

    /// The current frame.
    pub fn here(&mut self) -> &mut Frame<'s> {
        &mut self.frames[self.frame]
    }

    pub fn class(&self) -> ClassId {
        self.frames[self.frame].class
    }

    /// A frame for a method or an initialiser of a declared class.
    pub fn frame_for(
        &self,
        class: ClassId,
        this: Option<ObjectId>,
        method: Option<Node<'s>>,
    ) -> Frame<'s> {
        let is_inner = self.outline.classes[class].name.is_empty();
        let parent = this
            .and_then(|it| self.objects[it].frame)
            .filter(|_| is_inner);
        Frame {
            class,
            this,
            parent: parent.or(Some(0)),
            locals: FxHashMap::default(),
            method,
        }
    }

    /// A frame for a lambda, which sees the variables of the frame in which it was made.
    pub fn frame_in(&self, parent: FrameId) -> Frame<'s> {
        Frame {
            parent: Some(parent),
            locals: Default::default(),
            method: None,
            ..self.frames[parent]
        }
    }

    /// The classes whose members an unqualified name may mean, each with the object that they belong to.
    pub fn enclosing(&self) -> Vec<(ClassId, Option<ObjectId>)> {
        let Frame { class, this, .. } = self.frames[self.frame];
        let objects = std::iter::successors(this, |&inner| {
            self.frames[self.objects[inner].frame?]
                .this
                .filter(|&outer| outer < inner)
        });
        let owner = |class: ClassId| {
            let is_owner = |&object: &ObjectId| {
                self.outline
                    .lineage(self.objects[object].class)
                    .contains(&class)
            };
            objects
                .clone()
                .chain([0])
                .find(is_owner)
                .map_or((class, Some(0)), |it| (self.objects[it].class, Some(it)))
        };
        self.outline.enclosing(class).map(owner).collect()
    }

    /// The field that an unqualified name means.
    pub fn visible_field(&self, name: &str) -> Option<Field<'s>> {
        let own = (self.class(), self.frames[self.frame].this);
        let mut scopes = [own]
            .into_iter()
            .chain(self.enclosing().into_iter().skip(1));
        scopes.find_map(|(class, owner)| self.declared_field(class, owner.or(Some(0)), name))
    }

    pub fn declared_field(
        &self,
        class: ClassId,
        owner: Option<ObjectId>,
        name: &str,
    ) -> Option<Field<'s>> {
        self.outline.lineage(class).iter().find_map(|&class| {
            let &(declaration, declarator) = self.outline.classes[class].fields.get(name)?;
            let owner = owner.filter(|_| !declaration.has_modifier("static"));
            Some(Field {
                class,
                owner,
                declaration,
                declarator,
            })
        })
    }

    pub fn field_of(&self, object: ObjectId, name: &str) -> Option<Field<'s>> {
        self.declared_field(self.objects[object].class, Some(object), name)
    }

    pub fn local(&mut self, name: &str) -> Option<&mut Value<'s>> {
        let mut frames = std::iter::successors(Some(self.frame), |&it| self.frames[it].parent);
        let frame = frames.find(|&it| self.frames[it].locals.contains_key(name))?;
        self.frames[frame].locals.get_mut(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::syntax::SourceFile;

    const SOURCE: &str = "class Base { int own; static int shared; } class T extends Base {}";

    #[test]
    fn an_inherited_field_belongs_to_the_test_object_unless_it_is_static() {
        let file = SourceFile::parse(SOURCE).unwrap();
        let outline = Outline::new([&file]);
        let scopes = Scopes::new(&outline, outline.find("T", 0).unwrap());

        let owners = ["own", "shared", "other"].map(|name| Some(scopes.visible_field(name)?.owner));

        assert_eq!(owners, [Some(Some(0)), Some(None), None]);
    }

    #[test]
    fn a_lambda_sees_the_variables_of_the_method_that_made_it_and_another_method_does_not() {
        let file = SourceFile::parse(SOURCE).unwrap();
        let outline = Outline::new([&file]);
        let mut scopes = Scopes::new(&outline, 1);
        scopes.push(scopes.frame_for(1, Some(0), None));
        scopes.here().locals.insert("x", Value::NULL);

        let method = scopes.push(scopes.frame_for(1, Some(0), None));
        assert!(scopes.local("x").is_none());

        scopes.push(scopes.frame_in(method));
        assert!(scopes.local("x").is_some());
    }
}
