//! The rules that guard a completion, on a fake project.
#![cfg(unix)]

mod briefing;
mod commit;
mod gaps;
mod protect;
mod stop;

use greenlatch_model::event::Decision;

trait Expect {
    fn refuses(&self, words: &str);
    /// It passes, and the user is told this.
    fn notices(&self, words: &str);
    fn is_silent(&self);
}

impl Expect for Decision {
    #[track_caller]
    fn refuses(&self, words: &str) {
        assert!(self.refusal.as_ref().is_some_and(|it| it.contains(words)), "{self:?}");
    }

    #[track_caller]
    fn notices(&self, words: &str) {
        assert_eq!(self.refusal, None);
        assert!(self.notice.as_ref().is_some_and(|it| it.contains(words)), "{self:?}");
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(*self, Decision::default());
    }
}
