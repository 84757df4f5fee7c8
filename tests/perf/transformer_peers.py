"""Fine-tuning and predicting with the transformers library alone."""

import numpy as np
import torch
import transformers
from transformers.modeling_outputs import SequenceClassifierOutput

from families.transformer import hardware
from families.transformer.checkpoints import locate

TOKENS = 128
# The learning rates that served these checkpoints best under this recipe.
RATES = {"minilm": 1e-4, "xlmr": 4e-5}


def trainer(name, checkpoint, rows, folder, *, tuned, epochs=3, device="cpu", compiled=False):
    """The papers' way pads to 128 in fp32.

    The tuned way groups by length, fuses AdamW, spares the embeddings and attention dropout, and
    has bf16 where that is native, as it is slower elsewhere.
    """
    source, settings = locate(checkpoint), {"attention_probs_dropout_prob": 0.0} if tuned else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    transformers.set_seed(0)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        source, num_labels=len(rows.classes), **settings
    )
    model.get_input_embeddings().requires_grad_(not tuned)
    padding = False if tuned else "max_length"
    data = [
        {**tokenizer(text, truncation=True, max_length=TOKENS, padding=padding), "label": label}
        for text, label in zip(rows.train.texts, rows.train.labels.tolist(), strict=True)
    ]
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=32,
        num_train_epochs=epochs,
        learning_rate=RATES[name],
        warmup_steps=0.06,
        weight_decay=0.01,
        optim="adamw_torch_fused",
        train_sampling_strategy="group_by_length" if tuned else "random",
        bf16=tuned and hardware.choose(device).precision == "bf16",
        torch_compile=compiled,
        use_cpu=device == "cpu",
        logging_strategy="epoch",
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    return transformers.Trainer(model, arguments, train_dataset=data, processing_class=tokenizer)


def same_weights(ours, folder):
    """Our fitted model as the library's classifier, and its tokenizer."""
    encoder = ours.network.encoders[0]
    base, head = encoder.backbone, ours.network.head
    model = transformers.AutoModelForSequenceClassification.from_config(base.config)
    setattr(model, model.base_model_prefix, base)
    model.config.num_labels = ours.network.classes

    def forward(input_ids, attention_mask, **_):
        states = base(input_ids, attention_mask).last_hidden_state
        mean = (states * attention_mask[..., None]).sum(1) / attention_mask.sum(1, keepdim=True)
        return SequenceClassifierOutput(
            logits=head(mean if encoder.pooling == "mean" else states[:, 0])
        )

    model.forward = forward
    encoder.tokenizer.save_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        folder, model_max_length=encoder.max_tokens
    )
    return model.eval(), tokenizer


def by_pipeline(model, tokenizer):
    classify = transformers.pipeline(
        "text-classification", model, tokenizer=tokenizer, device="cpu"
    )
    numbers = model.config.label2id
    return lambda texts: np.array(
        [numbers[answer["label"]] for answer in classify(texts, truncation=True)]
    )


def sorted_by_length(model, tokenizer, device="cpu", batch=32):
    """Predicts in the device's fastest precision."""
    autocast = hardware.choose(device).autocast

    def predict(texts):
        ids = tokenizer(texts, truncation=True, max_length=min(TOKENS, tokenizer.model_max_length))
        order = np.argsort([len(row) for row in ids["input_ids"]], kind="stable")
        predicted = np.empty(len(texts), int)
        with torch.no_grad(), autocast():
            for start in range(0, len(texts), batch):
                some = order[start : start + batch]
                rows = {"input_ids": [ids["input_ids"][row] for row in some]}
                inputs = tokenizer.pad(rows, return_tensors="pt").to(device)
                predicted[some] = model(**inputs).logits.argmax(1).cpu()
        return predicted

    return predict


def eager(model, tokenizer):
    @torch.inference_mode()
    def predict(texts):
        return model(**tokenizer(texts, truncation=True, return_tensors="pt")).logits.argmax(1)

    return predict
