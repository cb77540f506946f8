//! The choices of taste in which tests of application code differ from tests of a library.
//!
//! The catalog holds one `Policy`. A stage reads the field that it needs, and never asks what kind
//! of code the subject is.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Policy {
    // Choosing the catalog's operations.
    /// A class of the project is made by injection, as a data object or as a mock, and not from
    /// whatever constructors, factories and subclasses the class path has.
    pub makes_data_objects: bool,
    /// An interface gets a mock, and not only where it is too wide for a test to implement.
    pub prefers_mocks: bool,

    // Building and mutating tests.
    /// The chance that a new test makes one more call of the subject, after each call.
    pub further_call_chance: f32,
    /// Most tests keep only their last call of the subject, and each further one costs much.
    pub prefers_one_call: bool,
    /// Mutations fill and change optional inputs, such as a mock's answers and a data object's
    /// properties. The hints say which of those each call can read.
    pub fills_optional_inputs: bool,
    /// An array, or a container that a recipe makes, may hold null.
    pub allows_null_elements: bool,
    /// Typical amounts of money are among the constants that literals are drawn from.
    pub seeds_amounts: bool,
    /// An object that is constructed and never used may stay in a test.
    pub keeps_unused_objects: bool,

    // Judging executions.
    /// A null literal makes a test cost more, so that one with real values is preferred.
    pub penalises_nulls: bool,
    /// A failure on a null or a cast is put down to an input that the test left out. Such a test
    /// says nothing about the subject.
    pub blames_set_up_for_nulls: bool,
    /// Distances guide the search even if the test used identity hashes, as hashing a mock does.
    pub trusts_distances_with_identity: bool,

    /// A test that is given up as slow cost no worker, and a large number in it takes the blame.
    pub blames_large_numbers: bool,

    // Minimising.
    /// Shrinking tries to remove runs of statements, and statements whose value is still used.
    pub removes_used_statements: bool,

    // Choosing assertions.
    /// The calls that mocks received are compared between runs, and verified.
    pub verifies_calls: bool,
    /// Mockito's strict stubs fail a test that does not make a stubbed query with its arguments.
    pub has_strict_stubs: bool,
    /// An exception's message is asserted wherever the subject wrote it.
    pub asserts_messages: bool,
    /// A test inspects the fields of its result and arguments, and not the state of its receiver.
    pub inspects_result_fields: bool,

    // Writing.
    /// A blank line comes before the call under test, and not before the assertions.
    pub separates_act: bool,
    /// A value that is only put into an array or a recipe is written in place, without a variable.
    pub inlines_elements: bool,
    /// Set-up that the tests share is written once, in fields of the class.
    pub shares_set_up: bool,
}

impl Policy {
    /// For a class that a test constructs and calls by itself.
    pub const LIBRARY: Self = Self {
        makes_data_objects: false,
        prefers_mocks: false,
        further_call_chance: 0.7,
        prefers_one_call: false,
        fills_optional_inputs: false,
        allows_null_elements: true,
        seeds_amounts: false,
        keeps_unused_objects: true,
        penalises_nulls: false,
        blames_set_up_for_nulls: false,
        trusts_distances_with_identity: false,
        blames_large_numbers: false,
        removes_used_statements: true,
        verifies_calls: false,
        has_strict_stubs: false,
        asserts_messages: false,
        inspects_result_fields: false,
        separates_act: false,
        inlines_elements: false,
        shares_set_up: false,
    };

    /// For a language that checks no types, so that any call may be given a wrong one.
    pub const DYNAMIC: Self = Self {
        further_call_chance: 0.55,
        keeps_unused_objects: false,
        blames_set_up_for_nulls: true,
        blames_large_numbers: true,
        asserts_messages: true,
        ..Self::LIBRARY
    };

    /// For a class whose collaborators are mocked in its tests.
    pub const APPLICATION: Self = Self {
        makes_data_objects: true,
        prefers_mocks: true,
        further_call_chance: 0.15,
        prefers_one_call: true,
        fills_optional_inputs: true,
        allows_null_elements: false,
        seeds_amounts: true,
        keeps_unused_objects: false,
        penalises_nulls: true,
        blames_set_up_for_nulls: true,
        trusts_distances_with_identity: true,
        blames_large_numbers: false,
        removes_used_statements: false,
        verifies_calls: true,
        has_strict_stubs: false,
        asserts_messages: true,
        inspects_result_fields: true,
        separates_act: true,
        inlines_elements: true,
        shares_set_up: true,
    };
}

impl Default for Policy {
    fn default() -> Self {
        Self::LIBRARY
    }
}
