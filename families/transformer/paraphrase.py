"""`balance=paraphrase`: a language model rewrites rows until all groups match the largest."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM

from benchmarks.api import Augmenter, Context, Examples, Params, tokenize
from families.transformer import hardware, parameters
from families.transformer.checkpoints import locate
from families.transformer.encoder import LOCAL, load_tokenizer

LANGUAGE_NAMES = {"ar": "Arabic", "bn": "Bengali", "en": "English"}
PROMPT = "Paraphrase this text in {language}, keeping its meaning: {text}"
LEAST_SHARED_WORDS = 0.3


class Paraphraser(Augmenter):
    def __init__(self, params: Params, context: Context) -> None:
        super().__init__(params, context)
        parameters.check(params)
        torch.set_num_threads(context.threads)
        self.device = hardware.choose(context.device).device
        folder = locate(params["checkpoint"])
        self.tokenizer = load_tokenizer(folder)
        # T5's activations overflow in half precision.
        writer = AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32, **LOCAL)
        self.writer = writer.to(self.device)

    def augment(self, train: Examples, languages: Sequence[str]) -> Examples:
        torch.manual_seed(self.context.seed)
        random = np.random.default_rng(self.context.seed)
        groups = defaultdict(list)
        for row, group in enumerate(zip(languages, train.labels.tolist(), strict=True)):
            groups[group].append(row)
        largest = max(map(len, groups.values()))
        lacking = {group: largest - len(rows) for group, rows in groups.items()}
        wanted, size, rounds = (
            sum(lacking.values()),
            self.params["batch_size"],
            self.params["rounds"],
        )
        seen = set(map(plain, train.texts))
        texts, labels = [], []
        for attempt in range(rounds):
            # Every row of a group is used once before any is used twice.
            sources = [
                int(row)
                for group, rows in groups.items()
                for row in np.resize(random.permutation(rows), lacking[group])
            ]
            sources.sort(key=lambda row: len(train.texts[row]))
            for start in range(0, len(sources), size):
                batch = sources[start : start + size]
                written = self.write([prompt(train.texts[row], languages[row]) for row in batch])
                for row, candidates in zip(batch, written, strict=True):
                    fresh = (text for text in map(plain, candidates) if text not in seen)
                    if text := next(filter(partial(faithful, train.texts[row]), fresh), None):
                        seen.add(text)
                        texts.append(text)
                        labels.append(int(train.labels[row]))
                        lacking[languages[row], labels[-1]] -= 1
                self.context.progress((attempt + (start + len(batch)) / len(sources)) / rounds)
        self.context.note(f"{len(texts)} of {wanted} wanted paraphrases passed the filters")
        return Examples(texts, np.array(labels, dtype=train.labels.dtype))

    def write(self, prompts: list[str]) -> list[list[str]]:
        """Every beam of each prompt, best first: the best is often a mere copy."""
        limit, beams = self.params["max_tokens"], self.params["beams"]
        inputs = self.tokenizer(
            prompts,
            padding=True,
            truncation=True,
            max_length=limit,
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(self.device)
        written = self.writer.generate(
            **inputs,
            do_sample=True,
            num_beams=beams,
            num_return_sequences=beams,
            top_p=self.params["top_p"],
            temperature=self.params["temperature"],
            # A much longer text would fail the filters, and one that loops holds up its batch.
            max_new_tokens=min(limit, 2 * inputs["input_ids"].shape[1]),
        )
        texts = self.tokenizer.batch_decode(written, skip_special_tokens=True)
        return [texts[start : start + beams] for start in range(0, len(texts), beams)]


def plain(text: str) -> str:
    return " ".join(tokenize(text))


def prompt(text: str, language: str) -> str:
    return PROMPT.format(language=LANGUAGE_NAMES.get(language, "its own language"), text=text)


def faithful(source: str, paraphrase: str) -> bool:
    """Whether a paraphrase is near enough to its source to inherit the label."""
    old, new = tokenize(source), tokenize(paraphrase)
    return (
        bool(new)
        and len(old) / 2 <= len(new) <= len(old) * 2
        and len(set(old) & set(new)) >= LEAST_SHARED_WORDS * len(set(old))
        and _script(old) == _script(new)
        and "paraphrase" not in set(new) - set(old)
    )


def _script(words: list[str]) -> str:
    letters = Counter(unicodedata.name(letter, "?").split()[0] for letter in "".join(words))
    return letters.most_common(1)[0][0]
