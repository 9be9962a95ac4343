"""Images as the command's inputs, and the example that detects, crops and classifies."""

import struct
import subprocess
import zlib

import numpy as np
from command import BUILD, CommandTest
from flatbuffers import flexbuffers
from onnx import helper
from onnx_files import x_to_y
from tflite_files import Network, fed, one_operator, operand, quantised

IMAGENET = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


def png(pixels, orientation=1):
    """From [H, W, C]: grey or colour, each with or without alpha."""

    def chunk(name, data):
        return struct.pack(f">I4s{len(data)}sI", len(data), name, data, zlib.crc32(name + data))

    height, width, channels = pixels.shape
    header = struct.pack(">IIBB3x", width, height, 8, [0, 4, 2, 6][channels - 1])
    exif = struct.pack(">2sHIHHHIH6x", b"MM", 42, 8, 1, 0x112, 3, 1, orientation)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in np.uint8(pixels)))
    chunks = (b"IHDR", header), (b"eXIf", exif), (b"IDAT", rows), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*parts) for parts in chunks)


def onnx_identity(*shape):
    return x_to_y([helper.make_node("Identity", ["x"], ["y"])], shape)


def tflite_identity(x):
    return one_operator("RESHAPE", x, np.int32(operand(x).array.shape), out=[x]).file()


class ImageTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.photo = self.folder / "photo"
        self.pixels = self.random.integers(0, 256, (4, 6, 3)).astype(np.float32)

    def seen_by(self, model, *options, pixels=None, orientation=1):
        self.photo.write_bytes(png(self.pixels if pixels is None else pixels, orientation))
        return self.run_model(model, {}, "--input", self.photo, *options)[0]

    def test_the_shape_says_where_the_channels_lie(self):
        last, first = self.pixels / 255, self.pixels.transpose(2, 0, 1) / 255
        grey = last @ np.float32([0.299, 0.587, 0.114])
        for shape, expected in [
            ((1, 3, 4, 6), first[None]),
            ((2, 4, 6, 3), np.stack([last, last])),
            ((3, "h", "w"), first),
            (("n", "c", "h", "w"), first[None]),
            ((1, 1, 4, "w"), grey[None, None]),
            (("n", 4, 6), grey[None]),
        ]:
            self.assert_close(self.seen_by(onnx_identity(*shape)), expected)
        square = self.pixels[:3, :3]
        found = self.seen_by(tflite_identity(square[None]), "--normalize", "none", pixels=square)
        self.assert_close(found[0], square)

    def test_photos_are_upright_and_on_white(self):
        model, x = onnx_identity("h", "w", 3), self.pixels / 255
        turned = x.transpose(1, 0, 2)
        views = [x, x[:, ::-1], x[::-1, ::-1], x[::-1]]
        views += [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]]
        for orientation, upright in enumerate(views, 1):
            self.assert_close(self.seen_by(model, orientation=orientation), upright)
        grey, alpha = x[..., :1].repeat(3, -1), x[..., 1:2]
        self.assert_close(self.seen_by(model, pixels=self.pixels[..., :1]), grey)
        on_white = grey * alpha + 1 - alpha
        self.assert_close(self.seen_by(model, pixels=self.pixels[..., :2]), on_white)

    def test_fitting(self):
        x, plain = self.pixels, ["--normalize", "none"]
        self.assert_close(self.seen_by(onnx_identity(4, 2, 3), *plain, "--fit", "crop"), x[:, 2:4])
        boxed = self.seen_by(onnx_identity(8, 6, 3), *plain, "--fit", "letterbox")
        self.assert_close(boxed, np.pad(x, [(2, 2), (0, 0), (0, 0)], constant_values=114))
        # Halving weighs the four nearest rows as 1, 3, 3 and 1.
        halving = np.float32([[3, 3, 1, 0], [0, 1, 3, 3]]) / 7
        self.assert_close(self.seen_by(onnx_identity(2, 6, 3), *plain), np.tensordot(halving, x, 1))
        self.assertEqual(self.seen_by(onnx_identity(2, "w", 3)).shape, (2, 3, 3))

    def test_a_thin_image_is_cropped_before_it_is_enlarged(self):
        # Enlarged first, its width would be past what resizing takes.
        strip = np.zeros((2, 20000, 3))
        strip[:, 9999:10001] = 255
        found = self.seen_by(onnx_identity(224, 224, 3), "--fit", "crop", pixels=strip)
        self.assert_close(found, np.ones((224, 224, 3), np.float32))

    def test_image_options_need_an_image(self):
        for options in ["--fit stretch", "--normalize unit", "--mean 1", "--std 2", "--bgr"]:
            for inputs in [{"x": self.pixels}, {}]:
                error = self.error_of("inspect", onnx_identity(4, 6, 3), inputs, *options.split())
                self.assertIn("are for images", error)

    def test_normalising(self):
        model, x = onnx_identity(4, 6, 3), self.pixels
        imagenet = (x / 255 - IMAGENET[0]) / IMAGENET[1]
        for options, expected in [
            ("--normalize signed", x / 127.5 - 1),
            ("--normalize imagenet", imagenet),
            ("--normalize imagenet --bgr", imagenet[..., ::-1]),
            ("--mean 1,2,3 --std 4", (x - np.float32([1, 2, 3])) / 4),
        ]:
            self.assert_close(self.seen_by(model, *options.split()), expected)

    def test_integer_inputs_take_pixels_as_codes_unless_told_otherwise(self):
        x = self.pixels[None]
        codes = quantised(x / 255, 0.01, -20)
        for port, options, expected in [
            (np.uint8(x), [], np.uint8(x)),
            (np.int32(x), [], np.int32(x)),
            (codes, [], np.int8(x - 128)),
            (codes, ["--normalize", "unit"], codes.array),
        ]:
            self.assert_close(self.seen_by(tflite_identity(port), *options), expected)

    def test_mistakes_say_what_was_expected(self):
        self.photo.write_bytes(png(self.pixels))
        for model, options, phrase in [
            (onnx_identity(1, 72), [], "f32[1, 72]; an image needs"),
            (onnx_identity(5), [], "f32[5]; an image needs"),
            (onnx_identity(4, 6, 3), ["--std", "nan"], "expected finite"),
            (onnx_identity(4, 6, 3), ["--std", "1,0,1"], "to divide by"),
            (onnx_identity(4, 6, 3), ["--mean", "inf"], "expected finite"),
            (onnx_identity(1, 4, 6), ["--normalize", "imagenet"], "has 3 values; expected one"),
            (tflite_identity(np.uint8(self.pixels)), ["--mean", "1"], "not quantised"),
        ]:
            self.assertIn(phrase, self.error_of("run", model, {}, "--input", self.photo, *options))
        self.photo.write_bytes(b"RIFF....WEBP")
        error = self.error_of("run", onnx_identity(4, 6, 3), {}, "--input", f"x={self.photo}")
        self.assertIn("as JPEG, PNG or BMP", error)


def bright_cell_detector():
    """For 8-bit pixels: scores each cell of a 4 x 4 grid by its brightest colour."""
    network, cells = Network(), np.zeros((1, 16, 4), np.float32)
    image = quantised(np.zeros((1, 16, 16, 3)), 1 / 255, 0, np.uint8)
    x = network.add("DEQUANTIZE", fed(image))
    x = network.add("AVERAGE_POOL_2D", x, filterHeight=4, filterWidth=4, strideH=4, strideW=4)
    x = network.add("REDUCE_MAX", x, np.int32([3]), keepDims=True)
    scores = network.add("RESHAPE", x, np.int32([1, 16, 1]))
    anchors = np.float32([[y + 0.5, x + 0.5, 1, 1] for y in range(4) for x in range(4)]) / 4
    options = {f"{name}_scale": 1.0 for name in "yxhw"}
    options |= {"max_detections": 10, "max_classes_per_detection": 1, "num_classes": 1}
    custom = flexbuffers.Dumps(options | {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5})
    operands = cells, scores, anchors
    network.add("TFLite_Detection_PostProcess", *operands, out=[np.float32] * 4, custom=custom)
    return network.file()


def strongest_colour(*shape):
    nodes = [
        helper.make_node("GlobalAveragePool", ["x"], ["mean"]),
        helper.make_node("Reshape", ["mean", "row"], ["y"]),
    ]
    return x_to_y(nodes, shape, row=[1, 3])


class DetectClassifyTest(CommandTest):
    def run_example(self, classifier):
        cells = np.zeros((4, 4, 3))
        cells[0, 3, 2], cells[2, 1, 0], cells[3, 3, 1], cells[1, 0, 1] = 255, 204, 153, 102
        files = {
            "photo": png(cells.repeat(10, 0).repeat(20, 1)),
            "detector": bright_cell_detector(),
            "classifier": classifier,
        }
        for name, contents in files.items():
            (self.folder / name).write_bytes(contents)
        example = [BUILD / "examples/detect_classify", *files]
        return subprocess.run(example, cwd=self.folder, text=True, capture_output=True)

    def rows_for(self, classifier):
        result = self.run_example(classifier)
        self.assertEqual(result.returncode, 0, result.stderr)
        return np.loadtxt(result.stdout.splitlines()[1:]).tolist()

    def test_each_bright_cell_is_named_by_its_colour(self):
        self.assertEqual(
            self.rows_for(strongest_colour(1, 3, 8, 8)),
            [[2, 1, 60, 0, 80, 10], [0, 0.8, 20, 20, 40, 30], [1, 0.6, 60, 30, 80, 40]],
        )

    def test_16_bit_codes_are_normalised_as_floats_are(self):
        # Class 3 scores 0.4, which only the two brightest cells beat on a scale from -1 to 1.
        network = Network()
        x = network.add("DEQUANTIZE", fed(quantised(np.zeros((1, 8, 8, 3)), 2**-14, 0, np.int16)))
        x = network.add("MEAN", x, np.int32([1, 2]), keepDims=False)
        network.add("CONCATENATION", x, np.float32([[0.4]]), axis=1)
        self.assertEqual([row[0] for row in self.rows_for(network.file())], [2, 0, 3])

    def test_an_open_size_is_refused(self):
        result = self.run_example(strongest_colour(1, 3, "h", "w"))
        self.assertEqual(result.returncode, 1)
        self.assertIn("open height or width", result.stderr)
