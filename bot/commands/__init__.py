"""Every command, in the order that a newcomer needs them."""

from bot.commands import block, chains, guess, info, privacy, quiz, settings, speak, train

COMMANDS = {
    command.name: command
    for command in (
        privacy.privacy_join,
        speak.babble,
        speak.converse,
        quiz.quiz,
        guess.whosaid,
        chains.steady_state,
        chains.walk,
        guess.odds,
        guess.gibberish,
        info.stats,
        info.help_,
        block.block_add,
        block.block_remove,
        block.block_list,
        privacy.privacy_status,
        privacy.privacy_export,
        privacy.privacy_leave,
        train.train_start,
        train.train_stop,
        train.train_status,
        train.train_import,
        train.train_forget,
        train.train_reset,
        settings.settings,
    )
}

GROUPS = {
    "privacy": "Join, leave, or see what Myna keeps of you.",
    "block": "Words that are never to be said.",
    "train": "Admins: choose what Myna learns from.",
}
