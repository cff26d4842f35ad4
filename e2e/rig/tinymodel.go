package rig

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// TinyModel describes a llama model of 256 KB that a real Ollama loads. Its
// vocabulary is bytes, so a prompt has about four times the tokens that we estimate.
type TinyModel struct {
	Name string
	// Says, if set, is its answer to everything. Otherwise it writes noise until it is stopped.
	Says string
	// Layers makes it slower. The default is 1.
	Layers int
	Thinks bool
}

const (
	tinyWidth = 64
	// The vocabulary starts with <unk>, <s> and </s>, and then the 256 bytes.
	endToken, firstByteToken = 2, 3
)

type matrix [][]float32

// weights returns the model as a GGUF file.
func (m TinyModel) weights() []byte {
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(rows int, spread float64) (values matrix) {
		for range rows {
			row := make([]float32, tinyWidth)
			for i := range row {
				row[i] = float32(random.NormFloat64() * spread)
			}
			values = append(values, row)
		}
		return values
	}
	words, kinds, script := m.vocabulary()
	embedding, output := noise(len(words), 0.5), noise(len(words), 0.1)
	steer(embedding, output, script)

	var file gguf
	ones := matrix{slices.Repeat([]float32{1}, tinyWidth)}
	file.tensor("token_embd", embedding)
	file.tensor("output", output)
	file.tensor("output_norm", ones)
	layers := max(m.Layers, 1)
	for layer := range layers {
		for _, name := range []string{"attn_norm", "ffn_norm"} {
			file.tensor(fmt.Sprintf("blk.%d.%s", layer, name), ones)
		}
		for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
			file.tensor(fmt.Sprintf("blk.%d.%s", layer, name), noise(tinyWidth, 0.05))
		}
	}
	file.text("general.architecture", "llama")
	file.text("tokenizer.ggml.model", "llama")
	for key, value := range map[string]int{
		"general.file_type": 0, "llama.context_length": 32768, "llama.block_count": layers, "llama.vocab_size": len(words),
		"llama.embedding_length": tinyWidth, "llama.feed_forward_length": tinyWidth, "llama.rope.dimension_count": tinyWidth / 2,
		"llama.attention.head_count": 2, "llama.attention.head_count_kv": 2,
		"tokenizer.ggml.unknown_token_id": 0, "tokenizer.ggml.bos_token_id": 1, "tokenizer.ggml.eos_token_id": endToken,
	} {
		field(&file, key, ggufUint32, uint32(value))
	}
	field(&file, "llama.attention.layer_norm_rms_epsilon", ggufFloat32, float32(1e-5))
	field(&file, "tokenizer.ggml.add_bos_token", ggufBool, true)
	field(&file, "tokenizer.ggml.add_space_prefix", ggufBool, false)
	file.list("tokenizer.ggml.tokens", ggufString, len(words))
	for _, word := range words {
		putString(&file.fields, word)
	}
	file.list("tokenizer.ggml.scores", ggufFloat32, len(words))
	put(&file.fields, make([]float32, len(words)))
	file.list("tokenizer.ggml.token_type", ggufInt32, len(kinds))
	put(&file.fields, kinds)
	return file.bytes()
}

// vocabulary adds the fixed answer as up to four more tokens, so that it streams in pieces.
func (m TinyModel) vocabulary() (words []string, kinds []int32, script []int) {
	const normal, unknown, control, rawByte = 1, 2, 3, 6
	words, kinds = []string{"<unk>", "<s>", "</s>"}, []int32{unknown, control, control}
	for b := range 256 {
		words, kinds = append(words, fmt.Sprintf("<0x%02X>", b)), append(kinds, rawByte)
	}
	words, kinds = append(words, "▁"), append(kinds, normal)
	for piece := range slices.Chunk([]rune(m.Says), max(1, (len(m.Says)+3)/4)) {
		script = append(script, len(words))
		words, kinds = append(words, strings.ReplaceAll(string(piece), " ", "▁")), append(kinds, normal)
	}
	return words, kinds, script
}

// steer uses the first five dimensions as a state machine: dimension 0 means "not
// in the script" and leads to its first token, and each token of it leads to the next.
// With no script, dimension 0 keeps the output to printable ASCII.
func steer(embedding, output matrix, script []int) {
	for token := range embedding {
		copy(embedding[token], []float32{8, 0, 0, 0, 0})
		copy(output[token], []float32{-3, 0, 0, 0, 0})
		if b := token - firstByteToken; b > ' ' && b <= '~' {
			output[token][0] = 0
		}
	}
	if script == nil {
		return
	}
	for state, token := range append(script, endToken) {
		output[token][state] = 10
		if token != endToken {
			embedding[token][0], embedding[token][state+1] = 0, 8
		}
	}
}
