//! What a test depended on besides its own statements.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of flags. The agent's `Marks` class has the same numbers, and says when each is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks(pub u32);

impl Marks {
    pub const CLOCK: Self = Self(2);
    pub const RANDOM: Self = Self(4);
    pub const IDENTITY: Self = Self(8);
    pub const LOCALE: Self = Self(16);
    pub const ZONE: Self = Self(32);
    pub const ENVIRONMENT: Self = Self(64);
    pub const FILES: Self = Self(128);
    pub const READ_SETTING: Self = Self(256);
    pub const WROTE_STATIC: Self = Self(512);
    pub const LEFT_CHANGED: Self = Self(1024);

    pub const MACHINE: Self = Self(2048);
    pub const INHERITED: Self = Self(4096);
    pub const INHERITED_CHANCE: Self = Self(8192);
    pub const INHERITED_ENVIRONMENT: Self = Self(16384);
    pub const LEAKS: Self = Self(32768);
    pub const SCHEDULE: Self = Self(1 << 17);
    pub const POSTS_EVENTS: Self = Self(1 << 18);

    /// What differs from one `World` to another, and may change which branches a test takes.
    pub const WORLDLY: Self =
        Self(Self::CLOCK.0 | Self::RANDOM.0 | Self::LOCALE.0 | Self::ZONE.0 | Self::SCHEDULE.0);
    /// What may differ in a written test, in ways that the search's workers cannot show.
    pub const SHAKY: Self = Self(Self::IDENTITY.0 | Self::ENVIRONMENT.0);

    /// What makes a test less fit to write than another.
    pub const UNSTEADY: Self = Self(
        Self::SHAKY.0
            | Self::CLOCK.0
            | Self::RANDOM.0
            | Self::READ_SETTING.0
            | Self::LEFT_CHANGED.0,
    );

    pub fn is_steady(self) -> bool {
        !self.has_any(Self::UNSTEADY)
    }

    pub fn has_any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Marks {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
