"""Answers batch requests with a local model: python ask_model.py requests.jsonl > results.jsonl"""

import json
import sys
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer

MOST_TOKENS = 100

requests = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
name = requests[0]["body"]["model"]
tokenizer: Any = AutoTokenizer.from_pretrained(name)
model: Any = AutoModelForCausalLM.from_pretrained(name, dtype="float32")

for request in requests:
    messages = request["body"]["messages"]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True, return_tensors="pt")
    tokens = model.generate(**prompt, max_new_tokens=MOST_TOKENS, do_sample=False)[0, prompt.input_ids.shape[1] :]
    answer = {
        "custom_id": request["custom_id"],
        "ordering": tokenizer.decode(tokens, skip_special_tokens=True),
        "finish_reason": "length" if len(tokens) == MOST_TOKENS else "stop",
    }
    print(json.dumps(answer))
